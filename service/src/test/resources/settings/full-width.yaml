mmioMode： ｂｆ＿ｐｏｓｔ＿ｍｔ
transports:
  rc_mlx5: {mmioMode: ｄｂ}
