// A program that needs what most files do without: nn, optim and serialisation.
#include <torch/extension.h>

float train(const std::string& path) {
  torch::nn::Sequential model(torch::nn::Linear(2, 2), torch::nn::ReLU());
  torch::optim::SGD optimiser(model->parameters(), 0.5);
  const auto loss = torch::nn::functional::mse_loss(model->forward(torch::ones({1, 2})),
                                                    torch::tensor({{1.F, 2.F}}));
  loss.backward();
  optimiser.step();
  torch::save(model, path);
  std::cout << model << loss.index({torch::indexing::None});
  return loss.item<float>();
}
