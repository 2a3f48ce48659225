//! Source excerpts in the style of rustc's diagnostics.

use crate::Sources;
use annotate_snippets::renderer::AnsiColor;
use annotate_snippets::{Annotation, AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use inlay_report::{Span, printable};

const NOTE_WIDTH: usize = 100;
const EXCERPT_WIDTH: usize = 120;

/// A label at a place in the source.
pub struct Mark {
    pub span: Span,
    pub label: String,
}

/// Shows the site and the place that is to blame for it: in one excerpt if they share a file.
pub fn excerpts(sources: &Sources, site: Option<Mark>, culprit: Option<Mark>) -> Vec<Element<'static>> {
    let site = site.map(|mark| (AnnotationKind::Primary, mark));
    let marks: Vec<_> = site.into_iter().chain(culprit.map(|mark| (AnnotationKind::Context, mark))).collect();
    let mut elements = Vec::new();
    for in_file in marks.chunk_by(|(_, a), (_, b)| a.span.file == b.span.file) {
        match snippet(sources, in_file) {
            Some(snippet) => elements.push(snippet.into()),
            None => elements.extend(in_file.iter().flat_map(|(kind, mark)| without_source(sources, *kind, mark))),
        }
    }
    elements
}

fn snippet(sources: &Sources, marks: &[(AnnotationKind, Mark)]) -> Option<Snippet<'static, Annotation<'static>>> {
    let file = &marks[0].1.span.file;
    let numbers = marks.iter().map(|(_, mark)| mark.span.line);
    let (first, last) = (numbers.clone().min()?, numbers.max()?);
    let lines: Vec<_> = (first..=last).map(|number| sources.line(file, number)).collect::<Option<_>>()?;
    let mut snippet = Snippet::source(lines.join("\n")).line_start(first as usize).path(sources.path(file));
    for (kind, Mark { span, label }) in marks {
        let token = sources.excerpt(span)?.token;
        let offset: usize = lines[..(span.line - first) as usize].iter().map(|line| line.len() + 1).sum();
        snippet = snippet.annotation(kind.span(offset + token.start..offset + token.end).label(printable(label)));
    }
    Some(snippet)
}

fn without_source(sources: &Sources, kind: AnnotationKind, mark: &Mark) -> Vec<Element<'static>> {
    let position = sources.position(&mark.span);
    match kind {
        AnnotationKind::Primary => vec![Origin::path(position).into(), note(&mark.label)],
        _ => vec![note(&format!("{position}: {}", mark.label))],
    }
}

pub fn note(text: &str) -> Element<'static> {
    Level::NOTE.message(wrapped(text)).into()
}

pub fn help(text: &str) -> Element<'static> {
    Level::HELP.message(wrapped(text)).into()
}

fn wrapped(text: &str) -> String {
    let whole_words = textwrap::Options::new(NOTE_WIDTH).break_words(false);
    textwrap::fill(&printable(text), whole_words.word_splitter(textwrap::WordSplitter::NoHyphenation))
}

/// Good news has the level `INFO`, which is green.
pub fn render(group: Group) -> String {
    Renderer::styled().info(AnsiColor::BrightGreen.on_default().bold()).term_width(EXCERPT_WIDTH).render(&[group])
        + "\n"
}

/// A note about each source file that could not be shown faithfully.
pub fn caveats(sources: &Sources) -> String {
    sources.caveats().into_iter().map(|text| render(Group::with_title(Level::NOTE.secondary_title(text)))).collect()
}
