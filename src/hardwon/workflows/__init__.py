"""What spans the stages."""
