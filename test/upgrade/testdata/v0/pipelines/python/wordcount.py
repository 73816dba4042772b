"""Input of filesha256. No test runs this file."""
