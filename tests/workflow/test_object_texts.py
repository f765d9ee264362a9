from dataclasses import replace

from di_desktop.records.record import SignedVersion
from di_desktop.reports.build import build_report
from di_desktop.reports.dicom.objects import file_bytes
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.exports import object_texts
from di_desktop.workflow.exports.documents import document_of
from di_desktop.workflow.studies.signing import withdraw
from tests.reports.readings import reading
from tests.reports.test_pdf import SIGNATURE
from tests.workflow.day import draft, signed

LATER = Settings(report_language="zh_CN", department="Renamed")


def test_a_signed_versions_objects_follow_neither_the_settings_nor_the_release(archive, monkeypatch):
    signed(archive, record_id := draft(archive))
    first = document_of(archive, record_id, Settings()).dicom_objects()
    monkeypatch.setattr(object_texts, "product_version", lambda: "9.0")
    again = document_of(archive, record_id, LATER).dicom_objects()
    assert [*map(file_bytes, again)] == [*map(file_bytes, first)]
    withdraw(archive, record_id, "Dr Rao", "Second look")
    withdrawn = document_of(archive, record_id, LATER).dicom_objects().structured_report
    assert (withdrawn.SoftwareVersions, withdrawn.SOPInstanceUID == first[0].SOPInstanceUID) == ("9.0", False)


def test_the_first_editions_words_come_from_its_text_whatever_the_reader_wrote():
    blocks = (
        "骨龄评估报告（已签发）",
        "患者：张三\n性别：男",
        "骨龄：10 岁 6 个月（由神经网络判读）\n骨发育：骨龄正常\n生活年龄：10 岁 0 个月",
        "警示：请核对。",
        "影像所见：见下\n\n骨龄：9 岁\n警示：自己写的",
        "报告医师：李",
        "注一。\n不是医疗器械。\n",
    )
    signature = replace(SIGNATURE, edition=1)
    old = SignedVersion(signature, reading(), None, (), "\n\n".join(blocks))
    texts = object_texts.signed_texts(old, build_report(reading(), signature=signature), Settings())
    assert (texts.language, texts.notes) == ("zh_CN", ("请核对。", "注一。", "不是医疗器械。"))
    assert texts.caption[:4] == ("已签发", *blocks[2].splitlines()[:2], "警示：请核对。")
