package dev.belfry.fleet.node;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Json;
import dev.belfry.common.text.Text;
import dev.belfry.fleet.resources.PeerOffer;
import dev.belfry.runs.peer.Offer;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import tools.jackson.core.JacksonException;

/**
 * An {@link Offer} as the text of a {@link PeerOffer}. It is compressed, because each node's last answer as a witness
 * stays in its NodeTransport.
 */
final class Addresses {
    private static final int BYTES_MAX = 1 << 20;

    private Addresses() {}

    static String pack(Offer offer) {
        var packed = new ByteArrayOutputStream();
        try (var out = new GZIPOutputStream(packed)) {
            out.write(Json.MAPPER.writeValueAsBytes(offer));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Base64.getEncoder().encodeToString(packed.toByteArray());
    }

    static Offer unpack(PeerOffer carried) {
        try (var in =
                new GZIPInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(carried.addresses())))) {
            return Json.MAPPER.readValue(in.readNBytes(BYTES_MAX), Offer.class);
        } catch (IOException | IllegalArgumentException | JacksonException e) {
            throw Refusal.of(
                    Code.BAD_VALUE,
                    "The addresses of " + Text.quote(carried.node()) + " cannot be read.",
                    "Run one release on both nodes.");
        }
    }
}
