//! The stock words that sites label their parts with, in English, Russian and Chinese.
//!
//! Words with one meaning share a number, so what is learnt on English pages carries over.

/// Longer texts are sentences, where these words mean nothing special.
const LABEL_BYTES: usize = 96;

const CONTENT: u8 = 1;
const REVIEWS: u8 = 2;
const SHOP: u8 = 3;
const CREDIT: u8 = 4;
pub const RELATED: u8 = 5;
pub const COMMENTS: u8 = 6;
const APPEAL: u8 = 7;
const LEGAL: u8 = 8;

/// The meaning of the first stock word in a label, or zero.
pub fn cue(text: &str) -> u8 {
    let mut buffer = [0; LABEL_BYTES];
    let Some(copy) = buffer.get_mut(..text.len()) else { return 0 };
    copy.copy_from_slice(text.as_bytes());
    if text.is_ascii() {
        copy.make_ascii_lowercase();
        return copy.split(|byte| !byte.is_ascii_alphabetic()).take(6).find_map(english).unwrap_or(0);
    }
    let lowercase = text.to_lowercase();
    let by_word = lowercase
        .split(|it: char| !it.is_alphabetic())
        .take(6)
        .find_map(|word| english(word.as_bytes()).or_else(|| russian(word)));
    let mut pairs = text.as_bytes().array_windows::<6>().take(24);
    by_word.or_else(|| pairs.find_map(|pair| chinese(str::from_utf8(pair).ok()?))).unwrap_or(0)
}

fn english(word: &[u8]) -> Option<u8> {
    Some(match word {
        b"description" | b"specifications" | b"specs" | b"features" | b"details" | b"overview" | b"faq"
        | b"faqs" | b"frequently" | b"conclusion" | b"introduction" | b"ingredients" => CONTENT,
        b"reviews" | b"review" | b"ratings" | b"stars" | b"customers" | b"verified" | b"testimonials" => {
            REVIEWS
        }
        b"cart" | b"shipping" | b"delivery" | b"returns" | b"checkout" | b"wishlist" | b"filter"
        | b"sort" => SHOP,
        b"author" | b"posted" | b"published" | b"updated" | b"photo" | b"credit" | b"source" | b"tags"
        | b"ago" | b"joined" | b"getty" | b"contents" => CREDIT,
        b"related" | b"also" | b"more" | b"popular" | b"recent" | b"latest" | b"recommended"
        | b"trending" | b"similar" | b"previous" | b"next" | b"categories" | b"recently" => RELATED,
        b"comments" | b"comment" | b"reply" | b"replies" | b"responses" => COMMENTS,
        b"share" | b"subscribe" | b"newsletter" | b"follow" | b"sign" | b"login" | b"register" | b"click"
        | b"advertisement" | b"sponsored" | b"contact" => APPEAL,
        b"copyright" | b"rights" | b"privacy" | b"cookies" | b"cookie" | b"terms" | b"disclaimer" => LEGAL,
        _ => return None,
    })
}

fn russian(word: &str) -> Option<u8> {
    Some(match word {
        "описание" | "характеристики" | "введение" | "заключение" => {
            CONTENT
        }
        "отзывы" | "отзывов" | "рейтинг" => REVIEWS,
        "корзину" | "корзина" | "доставка" | "сортировка" => SHOP,
        "автор" | "опубликовано" | "фото" | "источник" | "теги" | "метки" | "просмотров" | "назад" => {
            CREDIT
        }
        "также"
        | "теме"
        | "похожие"
        | "популярное"
        | "последние"
        | "другие"
        | "подробнее"
        | "далее"
        | "читайте"
        | "новости"
        | "рубрики" => RELATED,
        "комментарии" | "комментариев" | "комментарий" | "ответить" | "обсудить" => {
            COMMENTS
        }
        "поделиться" | "подписаться" | "подписывайтесь" | "войти" | "регистрация" | "реклама" | "печати" => {
            APPEAL
        }
        "права" | "перепечатка" | "перепечатке" | "материалов" | "конфиденциальности" => {
            LEGAL
        }
        _ => return None,
    })
}

fn chinese(pair: &str) -> Option<u8> {
    Some(match pair {
        "简介" | "详情" | "参数" | "概述" => CONTENT,
        "评价" | "评分" => REVIEWS,
        "购物" | "配送" | "筛选" => SHOP,
        "作者" | "来源" | "编辑" | "责编" | "标签" | "发表" | "发布" => CREDIT,
        "相关" | "相關" | "推荐" | "推薦" | "热门" | "熱門" | "更多" | "最新" | "一篇" | "排行" => {
            RELATED
        }
        "评论" | "回复" | "留言" => COMMENTS,
        "分享" | "订阅" | "关注" | "登录" | "注册" | "广告" | "扫码" | "点击" => APPEAL,
        "版权" | "声明" | "转载" | "隐私" => LEGAL,
        _ => return None,
    })
}
