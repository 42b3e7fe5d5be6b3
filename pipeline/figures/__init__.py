"""The numbers behind the charts. Pure functions of the published outlets."""
