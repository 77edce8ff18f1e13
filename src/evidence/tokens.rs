//! Estimates o200k tokens in one pass, without the tokenizer's megabytes of vocabulary.
//!
//! Each character has a cost that depends on the one before it. The costs are set against real
//! counts on prose, code, data and random text, so that the estimate errs on the high side.

/// Costs are in hundredths of a token.
const TOKEN: u64 = 100;

/// For each letter, the letters that commonly follow it. Other pairs tend to start a new token.
const LATIN_PAIRS: [u32; 32] = pair_masks(
    "bcdfgiklmnprstuvwy aeilorsuy acehiklorstuy adeiorsuy abcdefgilmnopqrstvwxy aefilortu aehilnorsuy aeiortuy \
     abcdefgklmnoprstvz eou eins adeilopstuy abeimopsuy acdefgiklnostuvy abcdfgiklmnoprstuvw aehiloprstu u \
     acdefgiklmnoprstuvy acehiklmopstuy acehilorstuwy abcdegilmnprst aeio aehinos pt eopst e",
);
/// The same from а to я.
const CYRILLIC_PAIRS: [u32; 32] = pair_masks(
    "бвгдежзийклмнпрстуфхцчшщюя аеилнорухщъыя аеиклнопрстушыья адеилнору авдежиклнорсуыя \
     абвгдежзйклмнопрстфхцчшщюя адеино абвгдеиклмноруы абвгдежзийклмнопрстфхцчюя нс авежилорстуц аежиклносуыьюя \
     абеиклмнопсуыя агдеикностуцыья бвгдежзийклмнопрстфхцчшщэюя аеилнопртуы абвгдежиклмнорстухыья \
     авеиклмнопрстухчшыья авеиклнорсучыья абгдежзклмнпрстхчшщю аеиоруф аилоу аеи аеилнрт аеикло аеи е \
     вейлмрстхчш езкмнстшюя клнрт бдзртчщ вдезлмнстхщюя",
);

const FIRST_HAN: usize = 0x4e00;
const HAN_MASKS: usize = (0xa000 - FIRST_HAN) / 32;
/// The file lists each character from U+4E00 to U+9FFF that o200k encodes as one token.
static ONE_TOKEN_HAN: [u32; HAN_MASKS] = han_masks(include_bytes!("one_token_han.txt"));

const fn set_bit(masks: &mut [u32], bit: usize) {
    if let Some((_, [mask, ..])) = masks.split_at_mut_checked(bit / 32) {
        *mask |= 1 << (bit % 32);
    }
}

fn has_bit(masks: &[u32], bit: usize) -> bool {
    masks.get(bit / 32).is_some_and(|mask| mask >> (bit % 32) & 1 == 1)
}

const fn pair_masks(followers: &str) -> [u32; 32] {
    let mut masks = [0; 32];
    let mut letter = 0;
    let mut bytes = followers.as_bytes();
    while let [byte, rest @ ..] = bytes {
        match *byte {
            b' ' => letter += 1,
            b'a'..=b'z' => set_bit(&mut masks, letter * 32 + (*byte - b'a') as usize),
            // In UTF-8, а to п end in B0 to BF, and р to я in 80 to 8F.
            0x80..=0xbf => set_bit(&mut masks, letter * 32 + (*byte as usize + 16) % 32),
            _ => {}
        }
        bytes = rest;
    }
    masks
}

const fn han_masks(mut list: &[u8]) -> [u32; HAN_MASKS] {
    let mut masks = [0; HAN_MASKS];
    loop {
        list = match list {
            [a @ 0xe0..=0xef, b, c, rest @ ..] => {
                let code = (*a as usize & 0xf) << 12 | (*b as usize & 0x3f) << 6 | (*c as usize & 0x3f);
                set_bit(&mut masks, code - FIRST_HAN);
                rest
            }
            [_, rest @ ..] => rest,
            [] => return masks,
        };
    }
}

#[derive(Clone, Copy, PartialEq, Default)]
enum Class {
    Latin,
    Cyrillic,
    Digit,
    Space,
    #[default]
    Newline,
    Punctuation,
    Han,
    Other,
}

#[derive(Default)]
struct Meter {
    class: Class,
    previous: char,
    /// How many characters of this class came just before.
    run: usize,
    total: u64,
}

impl Meter {
    fn add(&mut self, c: char) {
        let class = match c {
            'a'..='z' | 'A'..='Z' => Class::Latin,
            ' ' => Class::Space,
            '0'..='9' => Class::Digit,
            '\n' | '\r' => Class::Newline,
            '!'..='~' | '\t' => Class::Punctuation,
            'А'..='я' => Class::Cyrillic,
            '\u{4e00}'..='\u{9fff}' => Class::Han,
            _ => Class::Other,
        };
        self.run = if class == self.class { self.run + 1 } else { 0 };
        self.total += self.cost(c, class);
        (self.class, self.previous) = (class, c);
    }

    fn cost(&self, c: char, class: Class) -> u64 {
        let continues = self.run > 0;
        // A space joins the word or punctuation after it, and is a token before anything else.
        let lone_space = if self.class == Class::Space { TOKEN } else { 0 };
        match class {
            Class::Latin if continues => self.letter_cost(c, &LATIN),
            Class::Cyrillic if continues => self.letter_cost(c, &CYRILLIC),
            Class::Latin | Class::Cyrillic if self.class == Class::Punctuation => 60,
            Class::Latin | Class::Cyrillic if c.is_uppercase() => 110,
            Class::Latin | Class::Cyrillic => 90,
            Class::Digit if self.run.is_multiple_of(3) => TOKEN + lone_space,
            Class::Digit => 0,
            Class::Space if self.run % 64 == 1 => TOKEN,
            Class::Space => 0,
            Class::Newline if continues => 20,
            Class::Newline if self.class == Class::Punctuation => 30,
            Class::Newline => TOKEN,
            Class::Punctuation if !continues => TOKEN,
            Class::Punctuation if c == self.previous && "-=*#._/".contains(c) => 15,
            Class::Punctuation if self.run < 3 => 30,
            Class::Punctuation => 70,
            Class::Han if has_bit(&ONE_TOKEN_HAN, c as usize - FIRST_HAN) => 90 + lone_space / 2,
            Class::Han => 205 + lone_space / 2,
            Class::Other => other_cost(c),
        }
    }

    fn letter_cost(&self, c: char, alphabet: &Alphabet) -> u64 {
        // Both alphabets keep their two cases 32 code points apart.
        let index = |letter: char| (letter as usize - alphabet.first_capital as usize) % 32;
        let is_capital = |letter: char| (letter as usize) < alphabet.first_capital as usize + 32;
        let is_common = has_bit(&alphabet.pairs, index(self.previous) * 32 + index(c));
        match (is_capital(self.previous), is_capital(c)) {
            (false, true) => TOKEN,
            _ if !is_common => alphabet.rare_pair,
            (true, true) => alphabet.capital,
            _ if self.run >= 12 => 40,
            _ => alphabet.common_pair,
        }
    }

    fn tokens(&self) -> usize {
        let trailing_space = if self.class == Class::Space { TOKEN } else { 0 };
        usize::try_from((self.total + trailing_space).div_ceil(TOKEN)).unwrap_or(usize::MAX)
    }
}

struct Alphabet {
    first_capital: char,
    pairs: [u32; 32],
    common_pair: u64,
    rare_pair: u64,
    capital: u64,
}

static LATIN: Alphabet =
    Alphabet { first_capital: 'A', pairs: LATIN_PAIRS, common_pair: 6, rare_pair: 85, capital: 25 };
static CYRILLIC: Alphabet =
    Alphabet { first_capital: 'А', pairs: CYRILLIC_PAIRS, common_pair: 21, rare_pair: 100, capital: 75 };

fn other_cost(c: char) -> u64 {
    match c {
        '，' | '。' | '、' | '：' | '；' | '！' | '？' | '（' | '）' | '《' | '》' | '「' | '」' | '【'
        | '】' => TOKEN,
        '“' | '”' | '‘' | '’' | '–' | '—' | '…' | '•' | '€' | '№' | '→' | '\u{3000}' => {
            TOKEN
        }
        '\0'..='\u{17f}' | '\u{400}'..='\u{45f}' | '\u{3041}'..='\u{30ff}' => 115,
        '\u{391}'..='\u{3ce}' | '\u{5d0}'..='\u{5ea}' | '\u{621}'..='\u{64a}' => 70,
        '\u{900}'..='\u{97f}' | '\u{e01}'..='\u{e4f}' => 70,
        '\u{180}'..='\u{7ff}' | '\u{2000}'..='\u{206f}' | '\u{ff00}'..='\u{ffef}' => 2 * TOKEN,
        '\u{ac00}'..='\u{d7a3}' | '\u{2190}'..='\u{27bf}' => 240,
        '\u{800}'..='\u{ffff}' | '\u{1f000}'..='\u{1faff}' => 3 * TOKEN,
        _ => 4 * TOKEN,
    }
}

/// The number of o200k tokens in `text`, or somewhat more.
pub fn estimate_tokens(text: &str) -> usize {
    let mut meter = Meter::default();
    text.chars().for_each(|c| meter.add(c));
    meter.tokens()
}

/// The length in bytes of the longest prefix that, like every shorter one, keeps to both limits.
pub fn bytes_within(text: &str, chars: usize, tokens: usize) -> usize {
    let mut meter = Meter::default();
    let excess = text.char_indices().enumerate().find(|&(count, (_, c))| {
        meter.add(c);
        count == chars || meter.tokens() > tokens
    });
    excess.map_or(text.len(), |(_, (at, _))| at)
}
