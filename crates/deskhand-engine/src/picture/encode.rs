use base64::prelude::{BASE64_STANDARD, Engine as _};
use clap::ValueEnum;
use deskhand_model::{Code, Error, Picture, Rect, Result};
use schemars::JsonSchema;
use serde::Serialize;
use std::io::Write;
use std::path::Path;

/// What model hosts accept of an inline image, once it is base64.
const MAX_INLINE: usize = 1_000_000 / 4 * 3;
const QUALITIES: [u8; 5] = [85, 70, 55, 30, 10];

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Png,
    Jpg,
    Webp,
}

pub struct Image {
    format: Format,
    size: (u32, u32),
    bytes: Vec<u8>,
}

#[derive(Serialize, JsonSchema)]
pub struct SavedImage {
    pub path: String,
    pub width: u32,
    pub height: u32,
}

#[derive(Serialize, JsonSchema)]
pub struct InlineImage {
    pub mime_type: &'static str,
    pub width: u32,
    pub height: u32,
    /// Base64
    #[schemars(extend("contentEncoding" = "base64"))]
    pub data: String,
    /// The quality of the JPEG that it had to become in order to fit.
    #[serde(skip)]
    pub degraded_to: Option<u8>,
}

impl Format {
    pub fn of_path(path: &Path) -> Option<Self> {
        Self::from_str(&path.extension()?.to_str()?.to_lowercase().replace("jpeg", "jpg"), true).ok()
    }
}

impl Image {
    pub fn encode(picture: &Picture, format: Format) -> Result<Self> {
        Self::with_quality(picture, format, QUALITIES[0])
    }

    /// Gives up quality rather than pixels to fit, so that coordinates stay as they are.
    pub fn inline(picture: &Picture, format: Format) -> Result<InlineImage> {
        let lossy = QUALITIES.map(|quality| (Format::Jpg, quality));
        let attempts = (format != Format::Jpg).then_some((format, 0)).into_iter().chain(lossy);
        for (attempt, (format, quality)) in attempts.enumerate() {
            let image = Self::with_quality(picture, format, quality)?;
            if image.bytes.len() <= MAX_INLINE {
                return Ok(image.into_inline((attempt > 0).then_some(quality)));
            }
        }
        Err(Code::LimitExceeded
            .error("The picture does not fit in 1,000,000 bytes of base64.", "Lower --max-image-dimension."))
    }

    fn with_quality(picture: &Picture, format: Format, quality: u8) -> Result<Self> {
        let Picture { width, height, ref rgba, .. } = *picture;
        let mut bytes = Vec::new();
        match format {
            Format::Png => {
                let mut encoder = png::Encoder::new(&mut bytes, width, height);
                encoder.set_color(png::ColorType::Rgb);
                encoder.set_compression(png::Compression::Fast);
                write_rgb(encoder, picture).map_err(Error::internal)?;
            }
            Format::Jpg => jpeg_encoder::Encoder::new(&mut bytes, quality)
                .encode(rgba, width as u16, height as u16, jpeg_encoder::ColorType::Rgba)
                .map_err(Error::internal)?,
            Format::Webp => image_webp::WebPEncoder::new(&mut bytes)
                .encode(rgba, width, height, image_webp::ColorType::Rgba8)
                .map_err(Error::internal)?,
        }
        Ok(Self { format, size: (width, height), bytes })
    }

    pub fn size_in_bytes(&self) -> u64 {
        self.bytes.len() as u64
    }

    pub fn save(&self, path: &Path) -> Result<SavedImage> {
        crate::files::write(path, &self.bytes)?;
        Ok(SavedImage { path: path.to_string_lossy().into(), width: self.size.0, height: self.size.1 })
    }

    fn into_inline(self, degraded_to: Option<u8>) -> InlineImage {
        let mime_type = match self.format {
            Format::Png => "image/png",
            Format::Jpg => "image/jpeg",
            Format::Webp => "image/webp",
        };
        InlineImage {
            mime_type,
            width: self.size.0,
            height: self.size.1,
            data: BASE64_STANDARD.encode(self.bytes),
            degraded_to,
        }
    }
}

/// Reads a PNG that [`Image`] wrote.
pub fn decode_png(png: &[u8]) -> Result<Picture> {
    let mut decoder = png::Decoder::new(std::io::Cursor::new(png));
    decoder.set_transformations(png::Transformations::ALPHA);
    let mut reader = decoder.read_info().map_err(Error::internal)?;
    let mut rgba = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let png::OutputInfo { width, height, .. } = reader.next_frame(&mut rgba).map_err(Error::internal)?;
    Ok(Picture { area: Rect::new(0, 0, width as i32, height as i32), width, height, rgba })
}

/// Goes a line at a time, so that there is no second copy of the picture in memory.
fn write_rgb(encoder: png::Encoder<&mut Vec<u8>>, picture: &Picture) -> Result<(), png::EncodingError> {
    const CHUNK_BYTES: usize = 1 << 16;
    let mut writer = encoder.write_header()?;
    let (mut stream, mut rgb) = (writer.stream_writer_with_size(CHUNK_BYTES)?, vec![[0; 3]; picture.width as usize]);
    for line in picture.rgba.as_chunks::<4>().0.chunks(rgb.len().max(1)) {
        rgb.iter_mut().zip(line).for_each(|(own, pixel)| *own = [pixel[0], pixel[1], pixel[2]]);
        stream.write_all(rgb.as_flattened())?;
    }
    stream.finish()?;
    writer.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_picture_tells_what_it_gave_up_to_fit() {
        let inline = |side: u32| {
            let noise = std::iter::successors(Some(1u32), |seed| Some(seed.wrapping_mul(1_664_525).wrapping_add(1)));
            let rgba = noise.map(|seed| (seed >> 24) as u8).take((4 * side * side) as usize).collect();
            let picture = Picture { area: Rect::new(0, 0, side as i32, side as i32), width: side, height: side, rgba };
            Image::inline(&picture, Format::Png).map(|image| (image.mime_type, image.degraded_to)).unwrap()
        };
        assert_eq!([inline(50), inline(520)], [("image/png", None), ("image/jpeg", Some(85))]);
    }
}
