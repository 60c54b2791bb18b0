use base64::prelude::{BASE64_STANDARD, Engine as _};
use clap::ValueEnum;
use deskhand_model::{Code, Error, Picture, Result};
use serde_json::{Value, json};
use std::path::Path;

/// What model hosts accept of an inline image, once it is base64.
const MOST_INLINE: usize = 1_000_000 / 4 * 3;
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
    pub fn inline(picture: &Picture, format: Format) -> Result<Self> {
        let lossy = QUALITIES.map(|quality| (Format::Jpg, quality));
        for (format, quality) in (format != Format::Jpg).then_some((format, 0)).into_iter().chain(lossy) {
            let image = Self::with_quality(picture, format, quality)?;
            if image.bytes.len() <= MOST_INLINE {
                return Ok(image);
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
                let mut rgb = Vec::with_capacity(rgba.len() / 4 * 3);
                rgba.as_chunks::<4>().0.iter().for_each(|pixel| rgb.extend_from_slice(&pixel[..3]));
                encoder.write_header().and_then(|mut writer| writer.write_image_data(&rgb)).map_err(Error::internal)?;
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

    pub fn weight(&self) -> u64 {
        self.bytes.len() as u64
    }

    /// Gives its description for a result.
    pub fn save(&self, path: &Path) -> Result<Value> {
        crate::files::write(path, &self.bytes)?;
        Ok(json!({"path": path.to_string_lossy(), "width": self.size.0, "height": self.size.1}))
    }

    pub fn into_json(self) -> Value {
        let kind = match self.format {
            Format::Png => "image/png",
            Format::Jpg => "image/jpeg",
            Format::Webp => "image/webp",
        };
        json!({"mime_type": kind, "width": self.size.0, "height": self.size.1, "data": BASE64_STANDARD.encode(self.bytes)})
    }
}
