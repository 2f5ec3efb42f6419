from django.urls import path

from formats.lab import api
from formats.lab.pages import claim, gallery

COMPETITION = "competitions/<slug:slug>/"
CLAIM = f"{COMPETITION}records/<int:id>/"

urlpatterns = [
    path(f"{COMPETITION}submissions/<int:number>/decide/", claim.decide, name="decide"),
    path(f"{COMPETITION}submissions/<int:number>/report/", claim.report, name="report"),
    path(f"{COMPETITION}submissions/<int:number>/play/<slug:digest>/", gallery.play, name="play"),
    path(f"{COMPETITION}compare/<int:number>/<int:id>/", gallery.compare, name="compare"),
    path(f"{COMPETITION}gallery/", gallery.gallery, name="gallery"),
    path(f"{COMPETITION}review/", gallery.queue, name="queue"),
    path(f"{COMPETITION}briefs/", gallery.briefs, name="briefs"),
    path(f"{COMPETITION}briefs/<int:id>/", gallery.brief, name="brief"),
]

api_urlpatterns = [
    path(f"{COMPETITION}briefs/", api.BriefList.as_view(), name="briefs"),
    path(f"{COMPETITION}briefs.zip", api.BriefsDownload.as_view(), name="briefs-zip"),
    path(f"{COMPETITION}records/", api.ClaimList.as_view(), name="records"),
    path(CLAIM, api.ClaimDetail.as_view(), name="record"),
    path(f"{CLAIM}withdrawal/", api.Withdrawal.as_view(), name="withdrawal"),
    path(f"{CLAIM}files/<slug:digest>/", api.ClaimFile.as_view(), name="record-file"),
]
