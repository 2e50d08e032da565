import subprocess
import sys


def witness():
    subprocess.run([sys.executable, "report.py"], check=True, capture_output=True)
