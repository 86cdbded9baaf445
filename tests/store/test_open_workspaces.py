from tests.support.stores import KEY, folder_of, put
from zcode_memory.format.keys import project_key


def test_open_workspaces_name_their_projects_and_come_first(worker, root, tmp_path):
    orders, shop, unused = (str(put(tmp_path / name, {})) for name in ("订单系统", "shop", "unused"))
    for mtime, key in enumerate([project_key(orders), project_key(shop), KEY], 1):
        put(folder_of(root, key), {"a.md": "a"}, mtime=mtime)
    projects = worker("listProjects", workspaces=[orders, unused, shop])["projects"]
    assert [project.get("workspace") for project in projects] == [orders, shop, None]
