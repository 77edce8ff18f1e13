//! Recognises a page that only stands in front of the content: a forward, a bot check, a login wall or
//! an empty shell.
//!
//! All of them have little text, so a page with more is never one, whatever it is about.

use memchr::memmem;
use url::Url;

use super::page::{BlockKind, HtmlBlock, ParsedHtml};
use super::primitives::{at, size_of_text};
use super::tag::Tag;
use crate::extract::document::{Unreadable, Wall};
use crate::markdown::{absolute, title_line};

/// Sizes of unlinked text outside menus and footers: a screenful, a few sentences, and a line.
const SCREEN: u32 = 1200;
const SENTENCES: u32 = 400;
const LINE: u32 = 120;
/// A slower refresh is a timeout on a page meant to be read.
const FORWARD_SECONDS: f32 = 10.0;
/// Servers refuse a longer address.
const FORWARD_BYTES: usize = 8000;

/// Found in the markup of challenge pages alone.
const CHALLENGE_MARKUP: &[&str] = &[
    "_cf_chl_opt",
    "cf-browser-verification",
    "cf-error-details",
    "captcha-delivery.com",
    "px-captcha",
    "_Incapsula_Resource?CWUDNSAI",
    "anubis_challenge",
    "/ddos-guard/js-challenge",
    "/errors/validateCaptcha",
    "/checkcaptcha",
    "gokuProps",
    "sec-if-cpt-container",
];
/// Also found on ordinary forms.
const CAPTCHA_MARKUP: &[&str] =
    &["g-recaptcha", "h-captcha", "cf-turnstile", "smart-captcha", "geetest", "challenge-form"];
const CHALLENGE_TITLES: &[&str] = &[
    "just a moment",
    "one moment, please",
    "attention required! | cloudflare",
    "access denied",
    "access to this page has been denied",
    "pardon our interruption",
    "robot check",
    "are you a robot",
    "are you human",
    "human verification",
    "bot verification",
    "security check",
    "client challenge",
    "vercel security checkpoint",
    "ddos-guard",
    "captcha",
    "安全验证",
    "百度安全验证",
    "人机验证",
    "访问验证",
    "请稍候",
    "вы не робот",
    "один момент",
    "проверка браузера",
];
const CHALLENGE_PHRASES: &[&str] = &[
    "you are human",
    "you are a human",
    "you're human",
    "you're a human",
    "you are not a robot",
    "you're not a robot",
    "you are not a bot",
    "you're not a bot",
    "checking your browser",
    "verifying your browser",
    "checking if the site connection is secure",
    "enable javascript and cookies to continue",
    "unusual traffic from your",
    "complete the security check",
    "complete the captcha",
    "you have been blocked",
    "incapsula incident",
    "完成验证",
    "完成安全验证",
    "完成下方验证",
    "拖动滑块",
    "您是真人",
    "不是机器人",
    "正在检查您的浏览器",
    "вы не робот",
    "что вы человек",
    "а не робот",
    "проверка браузера",
    "проверяем ваш браузер",
    "проверка вашего браузера",
];

const LOGIN_WORDS: &[&str] =
    &["log in", "login", "sign in", "sign-in", "登录", "登入", "вход", "войти", "войдите", "авториз"];
const LOGIN_DEMANDS: &[&str] = &[
    "log in to continue",
    "login to continue",
    "sign in to continue",
    "log in to view",
    "sign in to view",
    "log in to see",
    "sign in to see",
    "log in to read",
    "sign in to read",
    "must be logged in to view",
    "must be signed in to view",
    "login required",
    "请先登录",
    "登录后查看",
    "登录后继续",
    "登录后才能查看",
    "войдите, чтобы продолжить",
    "войдите, чтобы увидеть",
    "требуется авторизация",
    "необходимо авторизоваться",
];

const SCRIPT_DEMANDS: &[&str] = &[
    "enable",
    "disabled",
    "turn on",
    "not available",
    "javascript is required",
    "app requires",
    "site requires",
    "page requires",
    "启用",
    "开启",
    "включ",
];
const PLACEHOLDERS: &[&str] = &["loading", "please wait", "加载中", "正在加载", "загрузка"];

pub fn check(page: &ParsedHtml, html: &str, url: Option<&Url>, base: Option<&Url>) -> Result<(), Unreadable> {
    let Some(text) = ShortText::of(page) else { return Ok(()) };
    if text.is_bot_check(html) {
        Err(Unreadable::Wall(Wall::BotCheck))
    } else if let Some(target) = forward(page, url, base).filter(|_| text.size <= SENTENCES) {
        Err(Unreadable::Moved(target.into()))
    } else if text.is_login_wall(page) {
        Err(Unreadable::Wall(Wall::Login))
    } else if text.is_shell(page) {
        Err(Unreadable::Wall(Wall::Script))
    } else {
        Ok(())
    }
}

fn forward(page: &ParsedHtml, url: Option<&Url>, base: Option<&Url>) -> Option<Url> {
    let (delay, rest) = page.metadata.refresh.as_deref()?.split_once([';', ',', ' '])?;
    let rest = rest.trim_start_matches([';', ',', ' ']);
    let named = rest.split_once('=').filter(|(key, _)| key.trim().eq_ignore_ascii_case("url"));
    let target = named.map_or(rest, |(_, target)| target).trim().trim_matches(['\'', '"']);
    let is_soon = delay.parse().is_ok_and(|seconds: f32| seconds <= FORWARD_SECONDS);
    let target = absolute(base, target).filter(|target| target.as_str().len() <= FORWARD_BYTES);
    target.filter(|target| is_soon && Some(target) != url && target.scheme() != "mailto")
}

/// The text of a page that has little, in lower case.
#[derive(Default)]
struct ShortText {
    /// The title, then the headings.
    titles: Vec<String>,
    /// The blocks that a browser with JavaScript shows, menus and footers aside.
    lines: Vec<String>,
    /// What a browser without JavaScript shows as well.
    fallback: String,
    size: u32,
    link_size: u32,
    longest: u32,
    has_listing: bool,
}

impl ShortText {
    fn of(page: &ParsedHtml) -> Option<Self> {
        let unlinked = |block: &HtmlBlock| block.size.saturating_sub(block.link_size);
        if page.blocks.iter().map(unlinked).sum::<u32>() > SCREEN * 3 {
            return None;
        }
        let within = |tags: &[Tag]| page.inherit(|_, node, outer: bool| outer || tags.contains(&node.tag));
        let (in_furniture, in_fallback) = (within(&[Tag::Nav, Tag::Footer]), within(&[Tag::NoScript]));
        let shown = || page.blocks.iter().filter(|block| !at(&in_furniture, block.node as usize));
        if shown().map(unlinked).sum::<u32>() > SCREEN || shown().count() > 200 {
            return None;
        }
        let fold = |text: &str| title_line(text).to_lowercase().replace('’', "'");
        let mut text = Self { titles: vec![fold(&page.metadata.title)], ..Self::default() };
        for block in shown() {
            let line = fold(page.text_of(block));
            if at(&in_fallback, block.node as usize) {
                text.fallback.push_str(&line);
                continue;
            }
            if matches!(block.kind, BlockKind::Heading(_)) {
                text.titles.push(line.clone());
            }
            text.size += unlinked(block);
            text.link_size += block.link_size;
            text.longest = text.longest.max(unlinked(block));
            text.has_listing |= block.kind == BlockKind::Code;
            text.lines.push(line);
        }
        Some(text)
    }

    fn says(&self, phrases: &[&str]) -> bool {
        self.lines.iter().chain(self.titles.first()).any(|line| mentions(line, phrases))
    }

    fn is_bot_check(&self, html: &str) -> bool {
        let has_markup =
            |marks: &[&str]| marks.iter().any(|it| memmem::find(html.as_bytes(), it.as_bytes()).is_some());
        let is_titled = self.titles.iter().any(|title| CHALLENGE_TITLES.contains(&bare(title)));
        let is_worded = self.says(CHALLENGE_PHRASES) || mentions(&self.fallback, CHALLENGE_PHRASES);
        let signs = u8::from(is_titled) + u8::from(is_worded) + u8::from(has_markup(CHALLENGE_MARKUP));
        let is_demand = self.titles.iter().any(|title| mentions(title, CHALLENGE_PHRASES));
        match signs {
            _ if self.has_listing => false,
            0 => self.size + self.link_size <= LINE / 3 && has_markup(CAPTCHA_MARKUP),
            1 => {
                self.size <= LINE * 2 || (self.size <= SENTENCES && (is_demand || has_markup(CAPTCHA_MARKUP)))
            }
            _ => true,
        }
    }

    fn is_login_wall(&self, page: &ParsedHtml) -> bool {
        let is_titled = self.titles.iter().take(2).any(|title| mentions(title, LOGIN_WORDS));
        if page.metadata.has_password_field {
            let is_bare_form = self.longest <= LINE / 3 && self.size + self.link_size <= LINE * 2;
            is_bare_form || (self.longest <= LINE * 2 && (is_titled || self.says(LOGIN_DEMANDS)))
        } else {
            self.size <= LINE * 2 && self.says(LOGIN_DEMANDS)
        }
    }

    fn is_shell(&self, page: &ParsedHtml) -> bool {
        let own_size: u32 =
            self.lines.iter().filter(|it| !is_placeholder(it)).map(|it| size_of_text(it.as_bytes())).sum();
        let metadata = &page.metadata;
        let awaits_script = metadata.has_empty_mount || self.lines.iter().any(|line| is_placeholder(line));
        let has_fallback = !self.fallback.is_empty() && !asks_for_script(&self.fallback);
        let own_lines = self.lines.iter().filter(|line| !line.contains("javascript"));
        let are_labels = own_lines.map(|line| size_of_text(line.as_bytes())).all(|size| size <= LINE / 2);
        match own_size {
            _ if has_fallback && size_of_text(self.fallback.as_bytes()) > LINE => false,
            0 => metadata.has_script || asks_for_script(&self.fallback),
            _ => metadata.has_script && awaits_script && own_size <= LINE * 2 && are_labels,
        }
    }
}

/// Whether a line in lower case stands in for what a script will show.
pub fn is_placeholder(line: &str) -> bool {
    asks_for_script(line) || PLACEHOLDERS.contains(&bare(line))
}

fn asks_for_script(line: &str) -> bool {
    line.contains("javascript") && mentions(line, SCRIPT_DEMANDS)
}

fn mentions(text: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| text.contains(phrase))
}

fn bare(text: &str) -> &str {
    text.trim_matches(|it: char| !it.is_alphanumeric())
}
