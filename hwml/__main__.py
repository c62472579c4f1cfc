from hwml.cli.main import main

main()
