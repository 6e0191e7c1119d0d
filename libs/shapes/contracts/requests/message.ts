import * as is from "../shape/is.js";
import { type Image, IMAGE_TYPES, LIMITS } from "#shapes";
import { Optional, Required } from "../shape/shape.js";

const base64 = is.text({
  maxLength: Math.ceil(LIMITS.imageBytes / 3) * 4,
  format: { pattern: /^[A-Za-z0-9+/]+={0,2}$/, expected: "base64" },
});

const text = is.text({
  maxLength: LIMITS.taskBytes,
  format: { pattern: /\S/, expected: "some text" },
});

class ImageInput {
  @Required(is.oneOf(IMAGE_TYPES), "The image's format.")
  mediaType!: Image["mediaType"];

  @Required(base64, "Its bytes in base64, 5 MiB at most.")
  data!: string;
}

export class MessageRequest {
  @Required(text, "What to tell the session.", "Keep the old route")
  text!: string;

  @Optional(is.list(is.shape(ImageInput), { max: 4 }), "Images to show it.")
  images?: ImageInput[];
}
