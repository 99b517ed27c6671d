#include "runtime/driver/gl_transfer.h"

namespace texscope::runtime {
namespace {

/// Packed rows in the program's own memory, while this lives.
class PlainTransfers {
  public:
    explicit PlainTransfers(const GlBinding& gl) : gl_(gl) {
        for (auto& [name, value] : stores_) {
            gl.call("glGetIntegerv", name, &value);
            gl.call("glPixelStorei", name,
                    int{name == GL_PACK_ALIGNMENT || name == GL_UNPACK_ALIGNMENT});
        }
        gl.call("glGetIntegerv", GL_PIXEL_PACK_BUFFER_BINDING, &pack_buffer_);
        gl.call("glGetIntegerv", GL_PIXEL_UNPACK_BUFFER_BINDING, &unpack_buffer_);
        bind(0, 0);
    }
    PlainTransfers(const PlainTransfers&) = delete;
    PlainTransfers& operator=(const PlainTransfers&) = delete;
    ~PlainTransfers() {
        for (const auto& [name, value] : stores_) gl_.call("glPixelStorei", name, value);
        bind(pack_buffer_, unpack_buffer_);
    }

  private:
    void bind(GLint pack, GLint unpack) const {
        gl_.call("glBindBuffer", GL_PIXEL_PACK_BUFFER, pack);
        gl_.call("glBindBuffer", GL_PIXEL_UNPACK_BUFFER, unpack);
    }

    const GlBinding& gl_;
    std::pair<GLenum, GLint> stores_[12] = {
        {GL_PACK_ALIGNMENT, 0},     {GL_PACK_ROW_LENGTH, 0},   {GL_PACK_IMAGE_HEIGHT, 0},
        {GL_PACK_SKIP_PIXELS, 0},   {GL_PACK_SKIP_ROWS, 0},    {GL_PACK_SKIP_IMAGES, 0},
        {GL_UNPACK_ALIGNMENT, 0},   {GL_UNPACK_ROW_LENGTH, 0}, {GL_UNPACK_IMAGE_HEIGHT, 0},
        {GL_UNPACK_SKIP_PIXELS, 0}, {GL_UNPACK_SKIP_ROWS, 0},  {GL_UNPACK_SKIP_IMAGES, 0}};
    GLint pack_buffer_ = 0, unpack_buffer_ = 0;
};

GLint of_level(GLuint texture, int level, GLenum what) {
    GLint value = 0;
    current_gl().call("glGetTextureLevelParameteriv", texture, level, what, &value);
    return value;
}

/// A renderbuffer is read and written through a texture of its format.
class StandIn {
  public:
    explicit StandIn(const GlStorage& storage) {
        current_gl().call("glCreateTextures", GL_TEXTURE_2D, 1, &name);
        current_gl().call("glTextureStorage2D", name, 1, storage.internal_format,
                          static_cast<int>(storage.image.Width),
                          static_cast<int>(storage.image.Height));
    }
    StandIn(const StandIn&) = delete;
    StandIn& operator=(const StandIn&) = delete;
    ~StandIn() { GlBinding::current()->call("glDeleteTextures", 1, &name); }

    GLuint name = 0;
};

/// CUDA takes 8, 16 and 32 bits a channel, unsigned where they are normalized. Three channels
/// become four.
void describe_format(GLuint texture, GlStorage& storage) {
    struct Channel {
        GLenum kind;
        int bits;
        CUarray_format format;
        GLenum type;
    };
    constexpr Channel known[] = {
        {GL_UNSIGNED_NORMALIZED, 8, CU_AD_FORMAT_UNSIGNED_INT8, GL_UNSIGNED_BYTE},
        {GL_UNSIGNED_NORMALIZED, 16, CU_AD_FORMAT_UNSIGNED_INT16, GL_UNSIGNED_SHORT},
        {GL_FLOAT, 16, CU_AD_FORMAT_HALF, GL_HALF_FLOAT},
        {GL_FLOAT, 32, CU_AD_FORMAT_FLOAT, GL_FLOAT},
        {GL_UNSIGNED_INT, 8, CU_AD_FORMAT_UNSIGNED_INT8, GL_UNSIGNED_BYTE},
        {GL_UNSIGNED_INT, 16, CU_AD_FORMAT_UNSIGNED_INT16, GL_UNSIGNED_SHORT},
        {GL_UNSIGNED_INT, 32, CU_AD_FORMAT_UNSIGNED_INT32, GL_UNSIGNED_INT},
        {GL_INT, 8, CU_AD_FORMAT_SIGNED_INT8, GL_BYTE},
        {GL_INT, 16, CU_AD_FORMAT_SIGNED_INT16, GL_SHORT},
        {GL_INT, 32, CU_AD_FORMAT_SIGNED_INT32, GL_INT}};
    const auto kind = static_cast<GLenum>(of_level(texture, 0, GL_TEXTURE_RED_TYPE));
    const int bits = of_level(texture, 0, GL_TEXTURE_RED_SIZE);
    const auto* const channel = std::ranges::find_if(
        known, [&](const Channel& one) { return one.kind == kind && one.bits == bits; });
    require(channel != std::end(known) && of_level(texture, 0, GL_TEXTURE_COMPRESSED) == 0 &&
            storage.internal_format != GL_RGB16F);
    const unsigned channels = of_level(texture, 0, GL_TEXTURE_BLUE_SIZE) > 0
                                  ? 4
                                  : (of_level(texture, 0, GL_TEXTURE_GREEN_SIZE) > 0 ? 2 : 1);
    constexpr GLenum formats[2][3] = {{GL_RED, GL_RG, GL_RGBA},
                                      {GL_RED_INTEGER, GL_RG_INTEGER, GL_RGBA_INTEGER}};
    storage.image.Format = channel->format;
    storage.image.NumChannels = channels;
    storage.transfer_format = formats[kind == GL_INT || kind == GL_UNSIGNED_INT][channels / 2];
    storage.transfer_type = channel->type;
}

void describe_renderbuffer(GlStorage& storage) {
    const auto ask = [&](GLenum what) {
        GLint value = 0;
        current_gl().call("glGetNamedRenderbufferParameteriv", storage.name, what, &value);
        return static_cast<unsigned>(value);
    };
    storage.image = {ask(GL_RENDERBUFFER_WIDTH), ask(GL_RENDERBUFFER_HEIGHT)};
    storage.internal_format = ask(GL_RENDERBUFFER_INTERNAL_FORMAT);
    if (storage.internal_format == GL_RGBA) storage.internal_format = GL_RGBA8;
    require(storage.image.Width > 0 && ask(GL_RENDERBUFFER_SAMPLES) == 0 &&
            ask(GL_RENDERBUFFER_RED_SIZE) > 0 && storage.internal_format != GL_RGB);
    storage.levels = 1;
    describe_format(StandIn(storage).name, storage);
}

void describe_texture(GlStorage& storage) {
    const GLenum target = storage.target;
    const auto side = [&](int level, GLenum axis) {
        return static_cast<std::size_t>(of_level(storage.name, level, axis));
    };
    require(target == GL_TEXTURE_2D || target == GL_TEXTURE_RECTANGLE || target == GL_TEXTURE_3D ||
            target == GL_TEXTURE_2D_ARRAY || target == GL_TEXTURE_CUBE_MAP);
    CUDA_ARRAY3D_DESCRIPTOR& image =
        storage.image = {side(0, GL_TEXTURE_WIDTH), side(0, GL_TEXTURE_HEIGHT)};
    require(image.Width > 0);
    if (target == GL_TEXTURE_3D || target == GL_TEXTURE_2D_ARRAY)
        image.Depth = side(0, GL_TEXTURE_DEPTH);
    if (target == GL_TEXTURE_2D_ARRAY) image.Flags = CUDA_ARRAY3D_LAYERED;
    if (target == GL_TEXTURE_CUBE_MAP) image.Depth = 6, image.Flags = CUDA_ARRAY3D_CUBEMAP;
    storage.internal_format = of_level(storage.name, 0, GL_TEXTURE_INTERNAL_FORMAT);
    describe_format(storage.name, storage);
    const std::size_t longest =
        target == GL_TEXTURE_RECTANGLE
            ? 1
            : std::max({image.Width, image.Height, target == GL_TEXTURE_3D ? image.Depth : 1});
    const auto is_there = [&](int level) {
        return longest >> level > 0 &&
               side(level, GL_TEXTURE_WIDTH) == std::max<std::size_t>(image.Width >> level, 1) &&
               side(level, GL_TEXTURE_HEIGHT) == std::max<std::size_t>(image.Height >> level, 1);
    };
    while (is_there(static_cast<int>(storage.levels))) ++storage.levels;
}

}  // namespace

const GlBinding& current_gl() {
    const GlBinding* const gl = GlBinding::current();
    require(gl != nullptr, CUDA_ERROR_INVALID_GRAPHICS_CONTEXT);
    if (!gl->has_direct_state_access())
        not_implemented("interop with OpenGL ES, or with a GL before 4.5 that is not Mesa's");
    return *gl;
}

GlStorage describe_gl_object(GLuint name, GLenum target) {
    const char* const test = target == 0
                                 ? "glIsBuffer"
                                 : (target == GL_RENDERBUFFER ? "glIsRenderbuffer" : "glIsTexture");
    require(current_gl().call<GLboolean>(test, name) != 0, CUDA_ERROR_INVALID_HANDLE);
    GlStorage storage{name, target};
    if (target != 0) {
        target == GL_RENDERBUFFER ? describe_renderbuffer(storage) : describe_texture(storage);
        return storage;
    }
    current_gl().call("glGetNamedBufferParameteri64v", name, GL_BUFFER_SIZE, &storage.buffer_bytes);
    require(storage.buffer_bytes > 0);
    return storage;
}

void transfer_buffer(const GlStorage& storage, u8* bytes, Direction direction) {
    const GlBinding& gl = current_gl();
    if (direction == Direction::from_gl)
        return gl.call("glGetNamedBufferSubData", storage.name, u64{0}, storage.buffer_bytes,
                       bytes);
    // Immutable storage takes only a copy from another buffer.
    GLuint staging = 0;
    gl.call("glCreateBuffers", 1, &staging);
    gl.call("glNamedBufferData", staging, storage.buffer_bytes, bytes, GL_STREAM_COPY);
    gl.call("glCopyNamedBufferSubData", staging, storage.name, u64{0}, u64{0},
            storage.buffer_bytes);
    gl.call("glDeleteBuffers", 1, &staging);
}

void transfer_level(const GlStorage& storage, int level, const TexelArray& texels,
                    Direction direction) {
    const GlBinding& gl = current_gl();
    const PlainTransfers plain(gl);
    std::optional<StandIn> stand_in;
    if (storage.target == GL_RENDERBUFFER) stand_in.emplace(storage);
    const GLuint texture = stand_in ? stand_in->name : storage.name;
    const auto copy_image = [&](GLuint from, GLenum from_kind, GLuint to, GLenum to_kind) {
        if (stand_in)
            gl.call("glCopyImageSubData", from, from_kind, 0, 0, 0, 0, to, to_kind, 0, 0, 0, 0,
                    texels.width, texels.height, 1);
    };
    u8* const bytes = own_view_of(key_of(texels.texels));
    if (direction == Direction::from_gl) {
        copy_image(storage.name, GL_RENDERBUFFER, texture, GL_TEXTURE_2D);
        return gl.call("glGetTextureImage", texture, level, storage.transfer_format,
                       storage.transfer_type, INT32_MAX, bytes);
    }
    if (storage.image.Depth > 0)
        return gl.call("glTextureSubImage3D", texture, level, 0, 0, 0, texels.width, texels.height,
                       texels.depth, storage.transfer_format, storage.transfer_type, bytes);
    gl.call("glTextureSubImage2D", texture, level, 0, 0, texels.width, texels.height,
            storage.transfer_format, storage.transfer_type, bytes);
    copy_image(texture, GL_TEXTURE_2D, storage.name, GL_RENDERBUFFER);
}

}  // namespace texscope::runtime
