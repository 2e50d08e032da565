import subprocess
import sys


def witness():
    for script in "fit.py", "predict.py":
        subprocess.run([sys.executable, script], check=True, capture_output=True)
