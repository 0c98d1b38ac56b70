"""The routes."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from coview.live.service import Service
from coview.live.teacher import Teacher
from coview.reports import Status
from coview.stream.health import zone_status
from coview.web.guard import Guard
from coview_shared import __version__
from coview_shared.errors import InputError, first_fault


def make_api(service: Service, teacher: Teacher) -> FastAPI:
    api = FastAPI(title="Coview", version=__version__, docs_url=None, redoc_url=None)
    api.add_middleware(Guard)

    @api.exception_handler(InputError)
    def refuse(request: Request, error: InputError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 400)

    @api.exception_handler(RequestValidationError)
    def refuse_form(request: Request, error: RequestValidationError) -> JSONResponse:
        return JSONResponse({"detail": first_fault(error)}, 422)

    @api.get("/api/status")
    def status() -> Status:
        with service.lock:
            core = service.core
            zones = [
                zone_status(core, zone, service.epoch) for _, zone in sorted(core.zones.items())
            ]
            return Status(
                version=__version__, zones=zones, refused=service.refused, refusal=service.refusal
            )

    api.post("/api/teach")(teacher.teach)
    api.get("/api/classes")(teacher.classes)
    api.get("/api/examples")(teacher.examples)
    api.get("/api/doubts")(teacher.doubts)
    api.post("/api/resolve")(teacher.resolve)
    api.post("/api/rename")(teacher.rename)
    api.post("/api/forget")(teacher.forget)
    api.post("/api/forget-view")(teacher.forget_view)
    return api
