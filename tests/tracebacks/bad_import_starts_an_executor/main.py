import subprocess
import sys


def witness():
    subprocess.run([sys.executable, "serve.py"], check=True, capture_output=True)
