"""A new descriptor, acceleration on cosines, cross-validated: python new_descriptor.py DATA"""

import sys

import numpy as np
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import kinema
from kinema import stages

cosines = np.cos(np.pi * np.outer(np.arange(3), np.arange(12) + 0.5) / 12)  # Rows: functions.


def describe_clip(clip: kinema.Clip) -> stages.Descriptors:
    video = stages.frames(clip)
    acceleration = np.gradient(stages.flow(video, levels=4, iterations=6), axis=0)
    return stages.describe(video, acceleration, separation="rectified", space=cosines, time=cosines)


data = kinema.load_dataset(sys.argv[1])
descriptors = [describe_clip(clip) for clip in data.clips]
model = make_pipeline(kinema.DescriptorEncoder("fisher", words=16), LinearSVC(C=10))
folds = 3 if data.groups is None else GroupKFold(3)
scores = cross_val_score(model, descriptors, data.labels, groups=data.groups, cv=folds)
print(f"accuracy {scores.mean():.0%}")
