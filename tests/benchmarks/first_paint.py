"""Starts the window as the command does, and prints when it first waits for input. It must import nothing else."""

import json
import os
import sys
import time

from PySide6.QtCore import QTimer

from di_desktop.cli.main import main
from di_desktop.ui import app


class Timed(app.Shell):
    def __init__(self, session):
        super().__init__(session)
        self.has_torch = "torch" in sys.modules
        QTimer.singleShot(0, self.leave)

    def leave(self):
        self.window.repaint()
        print(json.dumps({"shown": time.time(), "has_torch": self.has_torch}), flush=True)
        os._exit(0)  # Closing would wait for torch.


app.Shell = Timed
main([])
