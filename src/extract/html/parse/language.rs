//! The programming language that a listing, or a wrapper around one, is marked with.

use crate::extract::html::attributes::{Attribute, Attributes};
use crate::extract::html::tag::Tag;

const PREFIXES: [&[u8]; 6] =
    [b"language-", b"highlight-source-", b"mw-highlight-lang-", b"highlight-", b"brush:", b"lang-"];

pub fn language(tag: Tag, attributes: &Attributes) -> Option<&[u8]> {
    let is_code = matches!(tag, Tag::Preformatted | Tag::Code);
    let classes = || attributes.words(Attribute::Class);
    let is_sphinx = classes().any(|it| it == b"notranslate");
    let prefixed = classes().filter_map(|name| {
        let (prefix, rest) = PREFIXES.iter().find_map(|&it| Some((it, name.strip_prefix(it)?)))?;
        // On a wrapper, "lang-" may be a human language and "highlight-" anything.
        let is_plain = match prefix {
            b"lang-" => is_code,
            b"highlight-" => is_sphinx,
            _ => true,
        };
        (is_plain || is_known(rest)).then_some(rest)
    });
    let after_marker = classes().skip_while(|name| !matches!(*name, b"brush:" | b"sourceCode")).skip(1);
    let last_words = classes().filter_map(|name| {
        name.rsplit(|byte| b"-_".contains(byte)).next().filter(|word| word.len() > 2 || *word == name)
    });
    let bare = [attributes.get(Attribute::HumanLanguage)].into_iter().chain(last_words);
    [attributes.get(Attribute::Language)]
        .into_iter()
        .chain(prefixed)
        .chain(after_marker)
        .chain(bare.filter(|name| is_known(name)))
        .map(|name| name.strip_suffix(b";").unwrap_or(name))
        .find(|name| {
            (1..=20).contains(&name.len())
                && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+#-_".contains(byte))
                && !matches!(*name, b"default" | b"none" | b"plaintext" | b"undefined")
        })
}

/// Whether a word is a language's name even where nothing says that it is one.
pub fn is_known(name: &[u8]) -> bool {
    const KNOWN: &str = "1c apache bash c c# c++ clojure cmake cpp csharp css dart delphi diff dockerfile elixir \
        erlang fortran go golang graphql groovy haskell html http ini java javascript js json jsx julia kotlin \
        latex lisp lua makefile markdown matlab nginx objectivec ocaml perl pgsql php powershell py python r \
        ruby rust scala scss sh shell sql swift toml ts tsx typescript vue xml yaml yml zig zsh";
    name.len() <= 10 && KNOWN.as_bytes().split(|&byte| byte == b' ').any(|it| it.eq_ignore_ascii_case(name))
}
