from tests.pacs.servers import isolated_network, orthanc, start_orthanc  # noqa: F401
