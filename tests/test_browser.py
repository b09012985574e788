"""Use the course as a student does: start the command, run a notebook, move a slider, and reopen it."""

import pytest

pytestmark = pytest.mark.browser


def test_a_slider_changes_the_picture_and_survives_reopening(tmp_path):
    from playwright.sync_api import expect

    from scripts.browser import chromium, course_server, run_all

    with course_server(tmp_path / "my course") as address, chromium() as page:
        page.goto(address)
        expect(page.get_by_role("heading", name="Likelihood Lab: start here")).to_be_visible(timeout=60_000)
        expect(page.locator(".jp-RenderedImage img")).to_have_count(1)  # the stored stand-in

        run_all(page)
        picture = page.locator("img.widget-image")
        picture.scroll_into_view_if_needed()
        assert picture.evaluate("img => img.decode().then(() => img.naturalWidth / img.width)") >= 2
        before, source = picture.screenshot(), picture.get_attribute("src")
        handle = page.locator(".noUi-handle")
        handle.hover()
        page.mouse.down()
        page.mouse.move(handle.bounding_box()["x"] + 120, handle.bounding_box()["y"], steps=5)
        page.mouse.up()
        expect(picture).not_to_have_attribute("src", source)
        assert picture.screenshot() != before

        with page.expect_response(
            lambda response: response.request.method == "PUT" and "contents" in response.url
        ):
            page.keyboard.press("Control+s")

    # A new server has no kernel that remembers the sliders.
    with course_server(tmp_path / "my course") as address, chromium() as page:
        page.goto(address)
        picture = page.locator("img.widget-image")
        expect(picture).to_have_count(1, timeout=60_000)
        assert picture.evaluate("img => img.decode().then(() => img.naturalWidth)") > 0
        expect(page.get_by_text("model not found")).to_have_count(0)
        expect(page.get_by_text("Error displaying widget")).to_have_count(0)
