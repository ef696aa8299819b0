"""Requests generated from our own OpenAPI description, both valid and invalid."""

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, given, settings, strategies as st
from schemathesis import GenerationMode

from tests.server.running import client_of, finished


@pytest.mark.usefixtures("scripted_worker")
@pytest.mark.parametrize("mode", list(GenerationMode))
def test_no_request_gets_a_server_error_or_an_undescribed_answer(model, mode):
    with client_of(model, uploads=1000) as client:
        schema = schemathesis.openapi.from_dict(client.get("/openapi.json").json())
        operations = [result.ok() for result in schema.get_all_operations()]
        assert len(operations) == 16
        for operation in operations:
            can_be_invalid = operation.body or "{name}" in operation.path  # any text is an id
            # Schemathesis fails to generate an invalid form with files: test_analysing.py has some.
            is_form = operation.path == "/v1/analyze"
            if (can_be_invalid and not is_form) or mode is GenerationMode.POSITIVE:
                exercise(client, operation, mode)


def exercise(client, operation, mode):
    # An invented id gets no further than 404, so most requests are given one that is real.
    id = finished(client, client.post("/v1/uploads", content=b"fine"))["id"]
    finished(client, client.post(f"/v1/uploads/{id}/analysis", json={}))
    examples = 100 if operation.path == "/v1/classify" else 15

    @given(operation.as_strategy(generation_mode=mode), st.integers(0, 4))
    @settings(
        derandomize=True,
        deadline=None,
        max_examples=examples,
        suppress_health_check=list(HealthCheck),
    )
    def check(case, is_real):
        if is_real and "id" in (case.path_parameters or {}):
            case.path_parameters["id"] = id
        sent = requests.Request(**case.as_transport_kwargs(base_url=str(client.base_url))).prepare()
        response = client.request(
            sent.method, sent.url, headers=dict(sent.headers), content=sent.body
        )
        assert response.status_code < 500
        operation.validate_response(response)
        if response.status_code == 202:
            finished(client, response)

    check()
