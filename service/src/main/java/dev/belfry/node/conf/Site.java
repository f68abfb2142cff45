package dev.belfry.node.conf;

import dev.belfry.model.effective.ThreadMode;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** What the site has declared about its jobs. */
@ConfigurationProperties("belfry")
public record Site(@DefaultValue("any") ThreadMode threadMode) {}
