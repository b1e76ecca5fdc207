"""Adds up the seconds of each behaviour in a long video: python tally_events.py MODEL VIDEO"""

import sys

import kinema

model, video = sys.argv[1:]
events = kinema.to_frame(kinema.scan(model, video))
print((events["end"] - events["start"]).groupby(events["label"]).sum().round(1).to_string())
