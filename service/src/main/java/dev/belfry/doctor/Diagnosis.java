package dev.belfry.doctor;

import dev.belfry.findings.Finding;
import java.util.List;

/** What the doctor found, errors first. */
public record Diagnosis(List<Finding> findings, boolean simulated) {}
