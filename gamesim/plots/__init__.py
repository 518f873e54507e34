"""Plots of games against time. Importing any of these modules loads matplotlib."""
