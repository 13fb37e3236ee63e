from negprobe.cli import main

main()
