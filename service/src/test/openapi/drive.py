"""Drives the service at the URL given through a client that openapi-generator has just made. ApiDescriptionTest runs it."""
import io
import os
import sys
import zipfile

import openapi_client as belfry

client = belfry.ApiClient(belfry.Configuration(host=sys.argv[1], access_token=os.environ["TOKEN"]))
apply = belfry.ApplyApi(client)

first = apply.put_apply(settings=belfry.Settings(mmio_mode="db", ucx={"UCX_RNDV_THRESH": "8192", "UCX_MAX_RNDV_RAILS": "1"}))
assert first.revision == 1 and first.verified, first

unset = belfry.Settings(ucx={"UCX_RNDV_THRESH": None})
try:
    apply.patch_apply(settings=unset, if_match="0")
    raise AssertionError("a stale If-Match was accepted")
except belfry.ApiException as refused:
    assert refused.status == 412, refused
second = apply.patch_apply(settings=unset, if_match="1")
assert second.settings.mmio_mode == "db" and second.settings.ucx == {"UCX_MAX_RNDV_RAILS": "1"}, second.settings

revision = belfry.RevisionApi(client).get_revision(2)
assert revision.proof["probes"], revision

request = belfry.StartRunRequest(belfry.Doorbell(kind="doorbell", transport="rc_mlx5"))
run = belfry.RunApi(client).start_run(wait=True, start_run_request=request)
assert run.outcome == "passed" and run.result["probes"], run

bundle = zipfile.ZipFile(io.BytesIO(belfry.SupportBundleApi(client).get_support_bundle()))
assert bundle.namelist() and bundle.testzip() is None
