"""This package holds the data types, errors and text helpers that every other package uses. It never touches a page."""
