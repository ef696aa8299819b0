import baobian
from tests.chat_server import by_keywords, completion, serving
from tests.server.running import ROWS, client_of, gbk_csv, warm_jobs


def test_only_the_operator_names_the_endpoint_and_the_page_says_it_first(model, client):
    assert 'id="llm"' not in client.get("/").text
    files = {"file": ("十月.csv", gbk_csv(ROWS[:60]))}
    with serving(lambda request: completion(by_keywords(request))) as (url, requests), warm_jobs():
        llm = baobian.LLM("小模型", url, key="sk-operator", limit=20)
        with client_of(model, llm=llm) as served:
            page = served.get("/").text
            assert f"发送到 {llm.host}，由大模型 小模型 阅读" in page
            for each, field in (client, "llm_url"), (served, "llm"):
                assert each.post("/v1/analyze", files=files, data={field: url}).status_code == 422
            assert requests == []
            answer = served.post("/v1/analyze", files=files)
    assert answer.json()["summary"]["llm"]["read"] == 20
    assert requests[0].headers["Authorization"] == "Bearer sk-operator"
    assert "sk-operator" not in page + answer.text
