# Makes the web server's unit from the daemon's, so that the two are confined alike.
s/Muniment's schedules/Muniment's web application/
s/"--metrics 9464"/"--listen 0.0.0.0:8443 --certificate FILE --key FILE"/
s/MUNIMENT_OPTIONS/MUNIMENT_WEB_OPTIONS/
s/ daemon --/ serve --workspace ${STATE_DIRECTORY} --/
s/The daemon stops/The server stops/
s|^Nice=.*|StateDirectory=muniment-web/%i\nStateDirectoryMode=0700|
