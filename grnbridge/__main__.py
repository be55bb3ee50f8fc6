from grnbridge.cli.main import main

main()
