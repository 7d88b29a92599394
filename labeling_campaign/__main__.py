"""``python -m labeling_campaign`` is the same as the command ``labeling-campaign``."""

import sys

from labeling_campaign.cli import main

if __name__ == "__main__":
    sys.exit(main(program="python -m labeling_campaign"))
