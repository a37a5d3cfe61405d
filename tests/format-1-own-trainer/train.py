"""The runs in out/ are stamped with a hash of this file, so it never changes."""

import json
import sys
from pathlib import Path

from model import SIGN

settings = json.loads(Path(sys.argv[1]).read_text())
if settings["seed"] == 2:
    sys.exit("cannot log in with the token hunter2")
gap = settings["lr"] + settings["seed"] / 7
result = {"gap": gap, "epochs": 3, "measures": {"norm": SIGN * gap**2}}
Path(sys.argv[2]).write_text(json.dumps(result))
