//! The macros of `intent-review-words`, which describes them.
//!
//! Each becomes a `match` on the current language, with one arm for each catalogue that has the
//! message. So nothing is parsed or looked up at run time, and the compiler checks a translation's
//! placeholders as it does those of the English.

use polib::catalog::Catalog;
use polib::po_file::{POParseError, parse_from_reader};
use proc_macro::TokenStream;
use proc_macro2::{Span, TokenStream as Tokens};
use quote::quote;
use std::sync::LazyLock;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Error, Expr, LitStr, Result, Token};

/// Each language's tag, and its catalogue. English has none, and comes before these.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/catalogues.rs"));

static CATALOGUES: LazyLock<Vec<std::result::Result<Catalog, POParseError>>> =
    LazyLock::new(|| FILES.iter().map(|(_, text)| parse_from_reader(text.as_bytes())).collect());

/// `"English"` or `"context" => "English"`, and then the arguments with their leading comma.
struct Message {
    context: Option<String>,
    english: LitStr,
    arguments: Tokens,
}

impl Parse for Message {
    fn parse(input: ParseStream) -> Result<Self> {
        let first: LitStr = input.parse()?;
        let (context, english) = match input.parse::<Option<Token![=>]>>()? {
            Some(_) => (Some(first.value()), input.parse()?),
            None => (None, first),
        };
        Ok(Self { context, english, arguments: input.parse()? })
    }
}

impl Message {
    /// The English, or its translation, as `code` uses it.
    fn choose(&self, code: impl Fn(&LitStr) -> Tokens) -> Result<Tokens> {
        let english = self.english.value();
        let translated = |catalogue: &Catalog| {
            let found = catalogue.find_message(self.context.as_deref(), &english, None)?;
            let text = found.msgstr().ok().filter(|text| !text.is_empty())?;
            // With the span of the English, a placeholder sees the same variables.
            Some(code(&LitStr::new(text, self.english.span())))
        };
        by_language(code(&self.english), translated)
    }
}

fn by_language(english: Tokens, translated: impl Fn(&Catalog) -> Option<Tokens>) -> Result<Tokens> {
    let mut arms = Tokens::new();
    for ((catalogue, (tag, _)), number) in CATALOGUES.iter().zip(FILES).zip(1_usize..) {
        let catalogue = catalogue
            .as_ref()
            .map_err(|error| Error::new(Span::call_site(), format!("locales/{tag}.po: {error}")))?;
        arms.extend(translated(catalogue).map(|code| quote!(#number => #code,)));
    }
    Ok(quote!((match ::intent_review_words::Language::current().number() { #arms _ => #english })))
}

fn expand(input: TokenStream, parser: impl FnOnce(ParseStream) -> Result<Tokens>) -> TokenStream {
    parser.parse(input).unwrap_or_else(Error::into_compile_error).into()
}

/// As `format!`, in the current language.
#[proc_macro]
pub fn tr(input: TokenStream) -> TokenStream {
    expand(input, |input| {
        let message: Message = input.parse()?;
        let arguments = &message.arguments;
        message.choose(|text| quote!(::std::format!(#text #arguments)))
    })
}

/// As `write!`, in the current language.
#[proc_macro]
pub fn say(input: TokenStream) -> TokenStream {
    expand(input, |input| {
        let (out, _, message): (Expr, Token![,], Message) =
            (input.parse()?, input.parse()?, input.parse()?);
        let arguments = &message.arguments;
        message.choose(|text| quote!(::std::write!(#out, #text #arguments)))
    })
}

/// A `&'static str` in the current language. It has no placeholders, so a brace is a brace.
#[proc_macro]
pub fn phrase(input: TokenStream) -> TokenStream {
    expand(input, |input| input.parse::<Message>()?.choose(|text| quote!(#text)))
}

/// The English as it is, for a constant. It is translated where it is shown, with `table!`.
#[proc_macro]
pub fn mark(input: TokenStream) -> TokenStream {
    expand(input, |input| input.parse().map(|Message { english, .. }| quote!(#english)))
}

/// `count!(3, "file")` is "3 files". A plural that is not made with an "s" is a third argument.
#[proc_macro]
pub fn count(input: TokenStream) -> TokenStream {
    expand(input, |input| {
        let (number, _, noun): (Expr, Token![,], LitStr) =
            (input.parse()?, input.parse()?, input.parse()?);
        let plural = match input.parse::<Option<Token![,]>>()? {
            Some(_) => input.parse::<LitStr>()?.value(),
            None => noun.value() + "s",
        };
        let (one, many) = (format!("{{n}} {}", noun.value()), format!("{{n}} {plural}"));
        let code = |one: &str, many: &str| match one == many {
            true => quote!(::std::format!(#one, n = number)),
            false => quote!(match number {
                1 => ::std::format!(#one, n = number),
                _ => ::std::format!(#many, n = number),
            }),
        };
        let text = by_language(code(&one, &many), |catalogue| {
            let forms = catalogue.find_message(None, &one, Some(&many))?.msgstr_plural().ok()?;
            Some(code(forms.first().filter(|form| !form.is_empty())?, forms.last()?))
        })?;
        Ok(quote!(match #number { number => #text }))
    })
}

/// The current language's messages that have this context, as `&[(English, translation)]`.
#[proc_macro]
pub fn table(input: TokenStream) -> TokenStream {
    expand(input, |input| {
        let context = input.parse::<LitStr>()?.value();
        by_language(quote!(&[] as &[(&str, &str)]), |catalogue| {
            let rows = catalogue.messages().filter(|it| it.msgctxt() == Some(&context));
            let rows = rows.filter_map(|it| {
                let (english, text) = (it.msgid(), it.msgstr().ok()?);
                (!text.is_empty()).then(|| quote!((#english, #text)))
            });
            Some(quote!(&[#(#rows),*] as &[(&str, &str)]))
        })
    })
}

/// The tag of every language, in the order of their numbers.
#[proc_macro]
pub fn tags(_: TokenStream) -> TokenStream {
    let tags = FILES.iter().map(|(tag, _)| tag);
    quote!(&["en", #(#tags),*]).into()
}
