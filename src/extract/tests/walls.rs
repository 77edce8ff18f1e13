//! Pages that stand in front of the content, and pages that only resemble them.

use super::page;
use crate::extract::document::{Unreadable, Wall};

#[test]
fn bot_checks() {
    for html in [
        "<title>Just a moment...</title><noscript>Enable JavaScript and cookies to continue</noscript>\
             <script>window._cf_chl_opt={}</script>",
        "<h1>example.com</h1><p>Verify you are human by completing the action below.<p>example.com needs to \
             review the security of your connection before proceeding.",
        "<title>example.com</title><script src='https://ct.captcha-delivery.com/c.js'></script>",
        "<title>Ой!</title><h1>Подтвердите, что запросы отправляли вы, а не робот</h1>",
        "<title>安全验证</title><p>请完成下方验证后继续操作",
        "<form><div class=g-recaptcha></div></form>",
    ] {
        assert_eq!(page(html), Err(Unreadable::Wall(Wall::BotCheck)), "{html}");
    }
}

#[test]
fn login_walls() {
    for html in [
        "<title>Sign in</title><h1>Welcome back</h1><p>Members can read every report in our archive, and \
             more.<form><input name=user><input type=password></form>",
        "<form>Имя <input> Пароль <input type=password></form>",
        "<p>请先登录后查看",
    ] {
        assert_eq!(page(html), Err(Unreadable::Wall(Wall::Login)), "{html}");
    }
}

#[test]
fn empty_shells() {
    for html in [
        "<div id=root></div><script src=app.js></script>",
        "<noscript>You need to enable JavaScript to run this app.</noscript><div id=app></div>",
        "<nav><a href=/>Home</a></nav><div>Loading…</div><footer>© Acme</footer><script src=a.js></script>",
    ] {
        assert_eq!(page(html), Err(Unreadable::Wall(Wall::Script)), "{html}");
    }
    assert_eq!(page("<title>Nothing</title><p> "), Err(Unreadable::Empty));
}

#[test]
fn ordinary_pages_are_not_walls() {
    let essay =
        "<p>Sites ask you to verify you are human, and to complete the CAPTCHA, for many reasons.".repeat(30);
    for html in [
        &format!("<title>CAPTCHA</title><h1>Just a moment</h1>{essay}<div class=g-recaptcha></div>"),
        "<p>Hello.</p><script src=analytics.js></script>",
        "<h1>Opening hours</h1><p>Nine to five.<noscript>Please enable JavaScript.</noscript><script></script>",
        "<h1>Setup</h1><p>The editor requires JavaScript and Node 22.<script></script>",
        "<h1>Contact</h1><p>Write to us, and we will answer within two days.<form><div class=g-recaptcha></div></form>",
        "<form><input type=password></form><h1>Library news</h1><p>The reading room is closed on Monday for repairs.",
        "<h1>Access denied</h1><p>This error means that the database user lacks a grant.<pre>GRANT ALL</pre>",
    ] {
        assert!(page(html).is_ok(), "{html}: {:?}", page(html));
    }
}

#[test]
fn a_prompt_refresh_to_another_address_is_a_move() {
    let with = |content: &str| page(&format!("<meta http-equiv=Refresh content=\"{content}\"><p>Wait."));
    for content in ["0; url=/new?a=b", "2;URL='/new?a=b'", "0, /new?a=b"] {
        assert_eq!(with(content), Err(Unreadable::Moved("https://example.com/new?a=b".into())));
    }
    for content in ["30", "600; url=/logout", "0; url=page.html", "0; url=javascript:go()"] {
        assert_eq!(with(content).unwrap().text, "Wait.");
    }
}
