package dev.lapse.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.VMOption;
import org.junit.jupiter.api.Test;

class ProcessCapacityTest {
    private static final long MIB = 1 << 20;

    @Test
    void aJvmWithoutTheFlagsLeavesTheLimitToTheMachine() {
        ProcessCapacity.Limits limits = ProcessCapacity.Limits.of(4096 * MIB, 800 * MIB, name -> {
            throw new IllegalArgumentException("VM option " + name + " does not exist");
        });
        assertThat(limits).isEqualTo(new ProcessCapacity.Limits(4096 * MIB, 700 * MIB));
    }

    @Test
    void maxRamCountsWhereItIsSet() {
        ProcessCapacity.Limits limits = ProcessCapacity.Limits.of(
                4096 * MIB,
                800 * MIB,
                name -> new VMOption(
                        name,
                        String.valueOf(512 * MIB),
                        false,
                        name.equals("MaxRAM") ? VMOption.Origin.VM_CREATION : VMOption.Origin.DEFAULT));
        assertThat(limits).isEqualTo(new ProcessCapacity.Limits(512 * MIB, 700 * MIB));
    }

    @Test
    void theSettingBoundsTheProcessAndMustLeaveRoomForTheJvm() {
        ProcessCapacity capacity = new ProcessCapacity();
        capacity.limitProcessTo(256 * MIB);

        assertThat(capacity.fits(new Capacity.Usage(0, 0), new Capacity.Usage(170 * MIB, 0)))
                .isFalse();
        assertThatThrownBy(() -> capacity.limitProcessTo(100 * MIB)).hasMessageContaining("at least 192mb");
    }
}
