"""The ranker: lists what a short form could stand for, scores each in context, and inflects it."""
