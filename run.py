"""The command line: `python run.py --help`."""

from kbprompt.cli import main

if __name__ == "__main__":
    main()
