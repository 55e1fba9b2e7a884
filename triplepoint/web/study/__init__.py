"""The pages behind `triplepoint study serve`: one for each rater, and the organiser's."""
