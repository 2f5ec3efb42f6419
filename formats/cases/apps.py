from django.apps import AppConfig


class CasesConfig(AppConfig):
    name = "formats.cases"
    label = "podium_cases"
    verbose_name = "Cases"
