"""Prediction (rule 9)."""

from ptree.prediction.batch import predict, predict_proba
from ptree.prediction.one import predict_one, predict_proba_one

__all__ = ["predict", "predict_one", "predict_proba", "predict_proba_one"]
