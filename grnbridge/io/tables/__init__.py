"""Text, Excel and Parquet files to cells, and back."""
