"""What the other tests lean on."""
import subprocess

from harness import FAKETIME


def test_what_a_killed_faketime_left_stops_no_later_one():
    left = "touch /dev/shm/sem.faketime_sem_$$ /dev/shm/faketime_shm_$$"
    year = subprocess.run(["sh", "-c", f'{left}; exec "$0" 2031-06-01 date +%Y', FAKETIME],
                          capture_output=True, text=True)
    assert (year.stdout, year.stderr) == ("2031\n", "")
