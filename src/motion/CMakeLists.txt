kinema_registry(temporal_filters TemporalFilter motion/temporal_filter.h
  sinc scaled_sinc gabor skewed_gaussian log_gaussian scale_derivative poisson)

kinema_module(motion GENERATED ${temporal_filters}
  USES core simd
  LINKS Eigen3::Eigen opencv_core opencv_video)
