package dev.belfry.model.effective;

import dev.belfry.common.text.LowerCaseEnum;
import dev.belfry.model.machine.Cpu;
import dev.belfry.model.machine.Device;
import dev.belfry.model.settings.BfCopyMode;
import dev.belfry.model.settings.MmioMode;
import dev.belfry.model.ucxconf.UcxVersion;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What {@code auto} means for the MMIO mode, and for the copy mode. */
final class Auto {
    static final String NO_COPY_MODE = "a UCX with no BF_COPY_MODE copies with generic stores";

    private Auto() {}

    record Choice<T extends LowerCaseEnum>(T mode, String reason) {}

    static Choice<MmioMode> mmio(Device device, SetupPath path, ThreadMode threads, UcxVersion ucx) {
        if (path == SetupPath.VERBS && device.lacksThreadDomain()) {
            return new Choice<>(MmioMode.DB_LOCK, "no thread domain can be had, so the register is shared");
        }
        boolean notices = path == SetupPath.VERBS || ucx.checksWriteCombining();
        if (device.lacksBlueFlame() && notices) {
            return new Choice<>(MmioMode.DB, "the BlueFlame size is 0");
        }
        String blueFlame = device.lacksBlueFlame()
                ? "before 1.22, UCX's DEVX path assumes BlueFlame, which this device lacks"
                : "the device has BlueFlame";
        return threads == ThreadMode.SINGLE
                ? new Choice<>(MmioMode.BF_POST, blueFlame + ", and one thread posts")
                : new Choice<>(MmioMode.BF_POST_MT, blueFlame + ", and threads take turns");
    }

    /** @param readsCopyMode whether the jobs' UCX has BF_COPY_MODE, as no release yet does; null if that is unknown */
    static Choice<BfCopyMode> copy(Cpu cpu, @Nullable Boolean readsCopyMode) {
        return whyNoSt64b(cpu)
                .or(() -> Optional.of(NO_COPY_MODE).filter(reason -> Boolean.FALSE.equals(readsCopyMode)))
                .map(reason -> new Choice<>(BfCopyMode.GENERIC, reason))
                .orElse(new Choice<>(BfCopyMode.ST64B, "the CPU reports HWCAP3_LS64"));
    }

    static Optional<String> whyNoSt64b(Cpu cpu) {
        if (!cpu.aarch64()) {
            return Optional.of("st64b needs an AArch64 CPU, and this one is " + cpu.arch());
        }
        return cpu.ls64().supported()
                ? Optional.empty()
                : Optional.of("st64b needs a CPU with HWCAP3_LS64, and this one reports HWCAP3="
                        + cpu.ls64().hwcap3());
    }
}
