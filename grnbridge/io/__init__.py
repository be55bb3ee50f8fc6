"""Files and user objects in, checked arrays and labels out; networks out."""
