import subprocess
import sys


def witness():
    subprocess.run([sys.executable, "dashboard.py"], check=True, capture_output=True)
