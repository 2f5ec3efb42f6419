from django.apps import AppConfig


class ProgramsConfig(AppConfig):
    name = "formats.programs"
    label = "podium_programs"
    verbose_name = "Programs"
