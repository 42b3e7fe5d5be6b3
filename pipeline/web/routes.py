"""The read-only routes on the dashboard's port. None of them makes a request."""

from pipeline.web import data_routes, html_routes

ROUTES = [*data_routes.ROUTES, *html_routes.ROUTES]
