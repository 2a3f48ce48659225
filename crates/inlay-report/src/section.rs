//! How a report travels in a binary: in a section that is not loaded.
//!
//! The section is a row of records, one for each module that Inlay optimized, because linkers concatenate.
//! A record is the magic, a version byte, the payload's length in four little-endian bytes, and the payload:
//! the report as JSON, compressed by zlib. JSON names its variants, so adding a reason needs no new version.

use crate::Report;
use std::fmt;

/// GNU `strip` removes a section that is not loaded only if its name starts like debug information, as `.line` does.
/// lld's `--strip-debug`, which cargo passes for release builds, removes only `.debug*`.
pub const NAME: &str = ".line.inlay";

const MAGIC: &[u8; 5] = b"INLAY";
const VERSION: u8 = 1;
const COMPRESSION_LEVEL: u8 = 4;

#[derive(Debug, PartialEq, Eq)]
pub enum DecodeError {
    Damaged,
    OtherVersion,
}

impl fmt::Display for DecodeError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Damaged => "its findings are damaged; build it again",
            Self::OtherVersion => "another version of Inlay wrote its findings; build it again with this one",
        })
    }
}

impl std::error::Error for DecodeError {}

/// One record. Equal reports give equal bytes.
pub fn encode(report: &Report) -> Vec<u8> {
    record(json(report).as_bytes())
}

/// A record's payload, before it is compressed.
pub fn json(report: &Report) -> String {
    let mut report = report.clone();
    for finding in &mut report.findings {
        // JSON has no NaN or infinity, and readers add weights up.
        finding.weight = if finding.weight.is_nan() { 0.0 } else { finding.weight.clamp(0.0, 1e100) };
    }
    serde_json::to_string(&report).expect("a report holds only strings and finite numbers")
}

fn record(json: &[u8]) -> Vec<u8> {
    let payload = miniz_oxide::deflate::compress_to_vec_zlib(json, COMPRESSION_LEVEL);
    let length = u32::try_from(payload.len()).expect("compressed findings fit in 4 GiB");
    [MAGIC.as_slice(), &[VERSION], &length.to_le_bytes(), &payload].concat()
}

/// Module-level assembly that puts the record in its section. IR has no global that is kept but not loaded.
pub fn assembly(report: &Report) -> String {
    let mut text = format!(".pushsection {NAME},\"\",%progbits\n");
    for row in encode(report).chunks(64) {
        let bytes: Vec<_> = row.iter().map(u8::to_string).collect();
        text += &format!(".byte {}\n", bytes.join(","));
    }
    text + ".popsection\n"
}

/// The findings of all records in the section.
pub fn decode(mut section: &[u8]) -> Result<Report, DecodeError> {
    let mut whole = decode_record(&mut section)?;
    while !section.is_empty() {
        let part = decode_record(&mut section)?;
        whole.findings.extend(part.findings);
        whole.measured |= part.measured;
        whole.proofs.merge(part.proofs);
    }
    Ok(whole)
}

fn decode_record(section: &mut &[u8]) -> Result<Report, DecodeError> {
    let (&version, rest) = section.strip_prefix(MAGIC).and_then(<[u8]>::split_first).ok_or(DecodeError::Damaged)?;
    if version != VERSION {
        return Err(DecodeError::OtherVersion);
    }
    let (length, rest) = rest.split_first_chunk().ok_or(DecodeError::Damaged)?;
    let (payload, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize).ok_or(DecodeError::Damaged)?;
    *section = rest;
    let json = miniz_oxide::inflate::decompress_to_vec_zlib(payload).map_err(|_| DecodeError::Damaged)?;
    // The checksum held, so what does not parse has reasons or fields that this version lacks.
    serde_json::from_slice(&json).map_err(|_| DecodeError::OtherVersion)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Finding, Outcome, Span};
    use inlay_settings::Pass;

    fn every_outcome(weight: f64) -> Report {
        let span = Some(Span { file: "src/é \"x\".c".into(), line: 3, column: 7 });
        let finding = |outcome| Finding {
            pass: Pass::Inline,
            function: "f".into(),
            span: span.clone(),
            definition: span.clone(),
            weight,
            hot: true,
            outcome,
        };
        Report { findings: Outcome::kinds().map(finding).collect(), measured: true, ..Report::default() }
    }

    #[test]
    fn every_outcome_survives() {
        let report = every_outcome(0.1 + 0.2);
        assert_eq!(decode(&encode(&report)), Ok(report));
    }

    #[test]
    fn weights_that_json_lacks_become_numbers() {
        assert_eq!(decode(&encode(&every_outcome(f64::NAN))), Ok(every_outcome(0.0)));
        assert_eq!(decode(&encode(&every_outcome(f64::INFINITY))), Ok(every_outcome(1e100)));
    }

    #[test]
    fn concatenated_records_merge() {
        let (first, second) = (every_outcome(1.0), every_outcome(2.0));
        let merged = decode(&[encode(&first), encode(&second)].concat()).unwrap();
        assert_eq!(merged.findings, [first.findings, second.findings].concat());
    }

    #[test]
    fn damage_is_noticed() {
        let mut bytes = encode(&every_outcome(1.0));
        for length in 0..bytes.len() {
            assert_eq!(decode(&bytes[..length]), Err(DecodeError::Damaged));
        }
        *bytes.last_mut().unwrap() ^= 1;
        assert_eq!(decode(&bytes), Err(DecodeError::Damaged));
    }

    #[test]
    fn another_version_is_named_as_such() {
        let mut bytes = encode(&Report::default());
        bytes[MAGIC.len()] += 1;
        assert_eq!(decode(&bytes), Err(DecodeError::OtherVersion));
        assert_eq!(decode(&record(br#"{"findings":[{"pass":"later"}]}"#)), Err(DecodeError::OtherVersion));
    }
}
