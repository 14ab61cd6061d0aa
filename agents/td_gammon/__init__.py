"""Tesauro's learner of 1992: sigmoid units and online updates with eligibility traces."""
